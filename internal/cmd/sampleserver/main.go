//go:build !js

// Command sampleserver serves the sample MCP server and prints its URL.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"mcpwasm/internal/sampleserver"
)

func main() {
	address := flag.String("addr", "127.0.0.1:0", "the address to listen on; port 0 picks a free one")
	flag.Parse()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	log.Fatal(http.Serve(listener, sampleserver.Handler()))
}
