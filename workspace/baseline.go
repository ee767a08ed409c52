package workspace

import (
	"bytes"
	"context"
	"encoding/hex"
	"maps"
	"math"

	"mcpwasm/cache"
	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// definition is the part of a tool that tells a model what to do: JSON, with nil for what is absent.
type definition struct{ description, inputSchema, outputSchema []byte }

func definitionOf(tool *mcp.Tool) definition {
	return definition{tool.Description, tool.InputSchema, tool.OutputSchema}
}

func (d definition) json() []byte {
	parts := [][]byte{[]byte(`{"inputSchema":`), d.inputSchema}
	if d.description != nil {
		parts = append(parts, []byte(`,"description":`), d.description)
	}
	if d.outputSchema != nil {
		parts = append(parts, []byte(`,"outputSchema":`), d.outputSchema)
	}
	return bytes.Join(append(parts, []byte("}")), nil)
}

// same disregards spacing, escapes and the order of members.
func (d definition) same(other definition) bool {
	same := func(a, b []byte) bool {
		return rawjson.Equal(a, b) || (rawjson.Absent(a) && rawjson.Absent(b)) || rawjson.Digest(a) == rawjson.Digest(b)
	}
	return same(d.description, other.description) && same(d.inputSchema, other.inputSchema) && same(d.outputSchema, other.outputSchema)
}

func (d definition) digest() string {
	sum := rawjson.Digest(d.json())
	return hex.EncodeToString(sum[:16])
}

// baseline holds the definitions last accepted for one server. A tool that is withdrawn stays in it,
// so that it cannot come back changed as a new one.
type baseline struct {
	version string
	tools   map[string]definition
}

func (w *Workspace) baselineOf(ctx context.Context, serverID string) (*baseline, error) {
	return w.baselines.Get(ctx, serverID, func(ctx context.Context) (cache.Item[*baseline], error) {
		stored, err := w.options.Store.Get(ctx, storeKey(baselinePrefix, serverID))
		if err != nil {
			return cache.Item[*baseline]{}, storageFailure(ctx, err)
		}
		loaded := &baseline{stored.Version, map[string]definition{}}
		scanner := rawjson.Scan(stored.Value)
		for name := range scanner.Members() {
			var d definition
			for field := range scanner.Members() {
				switch string(field) {
				case "description":
					d.description = scanner.Value()
				case "inputSchema":
					d.inputSchema = scanner.Value()
				case "outputSchema":
					d.outputSchema = scanner.Value()
				}
			}
			loaded.tools[string(name)] = d
		}
		return cache.Item[*baseline]{Value: loaded, Bytes: len(stored.Value) + toolOverhead*len(loaded.tools), TTL: math.MaxInt64 / 2}, nil
	})
}

// extendBaseline accepts tools on top of those in from. It reports false when another writer came first.
func (w *Workspace) extendBaseline(ctx context.Context, serverID string, from *baseline, accepted []*mcp.Tool, listed *toolList) (bool, error) {
	tools, size := make(map[string][]byte, len(from.tools)+len(accepted)), 0
	for name, d := range from.tools {
		tools[name] = d.json()
		size += len(tools[name])
	}
	if size > w.maxListBytes/2 {
		maps.DeleteFunc(tools, func(name string, _ []byte) bool { return listed.ByName[name] == nil })
	}
	for _, tool := range accepted {
		tools[tool.Name] = definitionOf(tool).json()
	}
	defer w.baselines.Drop(serverID)
	return w.commit(ctx, Change{Entry: Entry{storeKey(baselinePrefix, serverID), rawjson.FromMap(tools), randomID()}, IfVersion: &from.version})
}
