// Package mcp is a Model Context Protocol client for every revision from 2024-11-05 to 2026-07-28.
// It knows nothing of HTTP or JavaScript: start with [Connect] and a [Transport], or with
// fetchtransport.Dial, which picks one.
//
// Results and schemas are validated as JSON and handed on as bytes, so that no field or digit is lost.
// Every failure is an [*Error].
package mcp
