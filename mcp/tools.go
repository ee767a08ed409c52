package mcp

import (
	"context"
	"fmt"
	"time"

	"mcpwasm/internal/rawjson"
)

// Tool is one tool. Apart from Name, its fields are the server's own JSON.
type Tool struct {
	Name                                   string
	JSON                                   []byte
	Description, InputSchema, OutputSchema []byte

	annotations []byte
	headers     []headerParam
}

// Repeatable reports whether the server calls the tool read-only or idempotent.
func (t *Tool) Repeatable() bool {
	return rawjson.True(rawjson.Get(t.annotations, "readOnlyHint")) || rawjson.True(rawjson.Get(t.annotations, "idempotentHint"))
}

// ToolList is every page of tools/list.
type ToolList struct {
	Tools []*Tool
	// ByName holds nil for a tool that was left out.
	ByName   map[string]*Tool
	Warnings []Warning
	// TTL is the server's shortest cache hint, or [NoTTL].
	TTL time.Duration
}

// ListTools keeps the usable tools and warns of each one that it leaves out.
func (c *Client) ListTools(ctx context.Context) (*ToolList, error) {
	list := &ToolList{ByName: map[string]*Tool{}}
	var pages listing
	stateless, position := c.stateless(), 0
	err := pages.walk(ctx, c, "tools/list", "tools", func(scanner *rawjson.Scanner) {
		position++
		tool, fault := parseTool(scanner, stateless)
		switch kept := list.ByName[tool.Name]; {
		case kept != nil && string(kept.JSON) == string(tool.JSON):
			return
		case kept != nil:
			fault = "an earlier tool has the same name"
		case fault == "":
			list.Tools, list.ByName[tool.Name] = append(list.Tools, tool), tool
			return
		default:
			list.ByName[tool.Name] = nil
		}
		label := fmt.Sprintf("%q", Excerpt(tool.Name))
		if tool.Name == "" {
			label = fmt.Sprintf("number %d", position)
		}
		pages.warn("invalid_tool", fmt.Sprintf("The tool %s was left out: %s.", label, fault), map[string]any{"tool": tool.Name})
	})
	if err != nil && !c.lacks("tools", err) {
		return nil, err
	}
	list.Warnings, list.TTL = pages.warnings, pages.ttl
	return list, c.awaitListening(ctx)
}

func parseTool(scanner *rawjson.Scanner, stateless bool) (tool *Tool, fault string) {
	tool = &Tool{}
	tool.JSON = scanner.Capture(func() {
		for name := range scanner.Members() {
			switch string(name) {
			case "name":
				tool.Name = rawjson.String(scanner.Value())
			case "description":
				tool.Description = scanner.Value()
			case "inputSchema":
				tool.InputSchema = scanner.Value()
			case "outputSchema":
				tool.OutputSchema = scanner.Value()
			case "annotations":
				tool.annotations = scanner.Value()
			}
		}
	})
	switch {
	case tool.Name == "":
		fault = "it has no name"
	case !rawjson.Is('{', tool.InputSchema):
		fault = "its inputSchema is not an object"
	case !rawjson.Absent(tool.Description) && !rawjson.Is('"', tool.Description):
		fault = "its description is not text"
	case stateless:
		tool.headers, fault = findHeaderParams(tool.InputSchema)
	}
	return tool, fault
}

// ToolResult is the result of tools/call.
type ToolResult struct {
	JSON              []byte
	IsError           bool
	StructuredContent []byte
}

// CallTool sends arguments, a JSON object, as they are. A tool that was not listed needs only its Name.
func (c *Client) CallTool(ctx context.Context, tool *Tool, arguments []byte, interaction Interaction) (*ToolResult, error) {
	headers, err := headerValues(tool.headers, arguments)
	if err != nil {
		return nil, err
	}
	got, err := c.converse(ctx, request{
		method: "tools/call", name: tool.Name, headers: headers, once: !tool.Repeatable(), interaction: &interaction,
		params: rawjson.Object{}.With("name", rawjson.Quote(tool.Name)).With("arguments", arguments),
	})
	if err != nil {
		return nil, err
	}
	return &ToolResult{got.raw, rawjson.True(got.members["isError"]), got.members["structuredContent"]}, nil
}

// StaleSchema reports whether a call was refused because the tool's x-mcp-header marks have changed.
func StaleSchema(err error) bool { return err != nil && AsError(err).RPCCode == rpcHeaderMismatch }
