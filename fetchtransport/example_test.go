//go:build !js

package fetchtransport_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"mcpwasm/fetchtransport"
	"mcpwasm/internal/sampleserver"
	"mcpwasm/mcp"
)

func ExampleDial() {
	server := httptest.NewServer(sampleserver.Handler())
	defer server.Close()
	ctx := context.Background()
	fetcher := fetchtransport.FollowRedirects(fetchtransport.NewHTTPFetcher(http.DefaultTransport))

	for _, path := range []string{"/mcp", "/sse"} {
		connection, err := fetchtransport.Dial(ctx, fetchtransport.Options{URL: server.URL + path, Fetcher: fetcher}, mcp.Options{})
		if err != nil {
			log.Panic(err)
		}
		trade := []byte(`{"account":10000,"riskPercent":1,"entry":50,"stop":48}`)
		result, err := connection.CallTool(ctx, &mcp.Tool{Name: "position_size"}, trade, mcp.Interaction{})
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(connection.Server().Revision, connection.Route.SSE, string(result.StructuredContent))
		connection.Close(ctx)
	}
	// Output:
	// 2026-07-28 false {"cost":2500,"risk":100,"side":"long","units":50}
	// 2025-11-25 true {"cost":2500,"risk":100,"side":"long","units":50}
}
