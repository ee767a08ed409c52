import "./example.js";

console.log("finished");
