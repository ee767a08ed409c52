import { type CallbackMessage, CHANNEL } from "./channel.js";

const texts = {
  en: {
    done: "You can close this window.",
    orphan: "No page is waiting for this sign-in. Go back and start it again.",
  },
  es: { done: "Puedes cerrar esta ventana.", orphan: "Ninguna página espera este inicio de sesión. Vuelve a empezar." },
  zh: { done: "可以关闭此窗口了。", orphan: "没有页面在等待此次登录。请返回并重新开始。" },
};
const language = (["es", "zh"] as const).find((tag) => navigator.language.startsWith(tag)) ?? "en";

function show(text: "done" | "orphan"): void {
  document.documentElement.lang = language;
  document.querySelector("p")?.replaceChildren(texts[language][text]);
}

const returned = location.href;
// Keeps the code out of the browser's history.
history.replaceState(null, "", location.pathname);

const unanswered = setTimeout(show, 3_000, "orphan");
const channel = new BroadcastChannel(CHANNEL);
channel.onmessage = ({ data }: MessageEvent<CallbackMessage>) => {
  if (data.received !== returned) return;
  clearTimeout(unanswered);
  show("done");
  window.close();
};
channel.postMessage({ returned } satisfies CallbackMessage);
