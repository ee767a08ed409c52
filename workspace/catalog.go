package workspace

import (
	"context"

	"mcpwasm/cache"
	"mcpwasm/internal/rawjson"
	"mcpwasm/mcp"
)

// answerKey names an answer that a server's ttlMs lets us keep.
type answerKey struct {
	session    *session
	changes    int64
	kind, name string
}

func (s *session) outdateAnswers() { s.answerChanges.Add(1) }

type question func(context.Context, *session, *mcp.Client) (mcp.Answer, error)

// inquire asks a server something that is safe to repeat. With a kind, it honours the answer's cache hint.
func (in invocation) inquire(kind, name string, ask question) ([]byte, error) {
	s, err := in.session(in.text("serverId"))
	if err != nil {
		return nil, err
	}
	key := answerKey{s, s.answerChanges.Load(), kind, name}
	if held, fresh, _ := in.answers.Peek(key); fresh {
		return held, nil
	}
	// Askers do not share a load, since it may put a question to one of them.
	var answer mcp.Answer
	err = s.signingIn(in.ctx, in.caller, func() error {
		return s.read(in.ctx, "", func(ctx context.Context, live *connection) (err error) {
			ctx, timer := s.startCeiling(ctx, "The request", s.timeout())
			defer timer.Stop()
			answer, err = ask(ctx, s, live.Client)
			return err
		})
	})
	if err != nil {
		return nil, s.explain(err)
	}
	if kind != "" && answer.TTL > 0 {
		in.answers.Put(key, cache.Item[[]byte]{
			Value: answer.JSON, Bytes: len(answer.JSON) + len(name) + toolOverhead, TTL: min(answer.TTL, in.options.CacheTTL),
		})
	}
	return answer.JSON, nil
}

func listing(kind string, list func(*mcp.Client, context.Context) (mcp.Answer, error)) func(invocation) ([]byte, error) {
	return func(in invocation) ([]byte, error) {
		return in.inquire(kind, "", func(ctx context.Context, _ *session, client *mcp.Client) (mcp.Answer, error) {
			return list(client, ctx)
		})
	}
}

func readResource(in invocation) ([]byte, error) {
	uri, err := in.requiredText("uri")
	if err != nil {
		return nil, err
	}
	return in.inquire("resource", uri, func(ctx context.Context, s *session, client *mcp.Client) (mcp.Answer, error) {
		return client.ReadResource(ctx, uri, s.interaction(in.caller))
	})
}

func getPrompt(in invocation) ([]byte, error) {
	name, err := in.requiredText("name")
	if err != nil {
		return nil, err
	}
	arguments := in.args["arguments"]
	if rawjson.Absent(arguments) {
		arguments = []byte("{}")
	}
	return in.inquire("", "", func(ctx context.Context, s *session, client *mcp.Client) (mcp.Answer, error) {
		return client.GetPrompt(ctx, name, arguments, s.interaction(in.caller))
	})
}

func complete(in invocation) ([]byte, error) {
	return in.inquire("", "", func(ctx context.Context, _ *session, client *mcp.Client) (mcp.Answer, error) {
		return client.Complete(ctx, in.args["request"])
	})
}
