//go:build !js

// Command mcpgoserver is a test server on mark3labs/mcp-go, at /mcp and /sse. It prints its URL.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	// One tool per page makes the client follow this library's cursors.
	tools := server.NewMCPServer("mcp-go-test", "1.0.0", server.WithPaginationLimit(1))
	tools.AddTool(mcp.NewTool("add", mcp.WithNumber("a", mcp.Required()), mcp.WithNumber("b", mcp.Required())),
		func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return mcp.NewToolResultText(fmt.Sprint(call.GetFloat("a", 0) + call.GetFloat("b", 0))), nil
		})
	tools.AddTool(mcp.NewTool("fail"), func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultError("the market is closed"), nil
	})

	anyOrigin := server.WithCORSAllowedOrigins("*")
	mux := http.NewServeMux()
	mux.Handle("/mcp", server.NewStreamableHTTPServer(tools, server.WithStreamableHTTPCORS(anyOrigin)))
	mux.Handle("/", server.NewSSEServer(tools, server.WithSSECORS(anyOrigin)))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	log.Fatal(http.Serve(listener, mux))
}
