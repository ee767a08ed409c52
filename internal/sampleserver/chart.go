//go:build !js

package sampleserver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const chartWidth, chartHeight, chartMargin = 640, 280, 20

var (
	lineColour = image.NewUniform(color.RGBA{R: 0x63, G: 0x66, B: 0xf1, A: 0xff})
	areaColour = image.NewUniform(color.RGBA{R: 0xe8, G: 0xe9, B: 0xfd, A: 0xff})
)

func priceChart(_ context.Context, _ *mcp.CallToolRequest, in history) (*mcp.CallToolResult, any, error) {
	prices := in.Prices
	if len(prices) < 2 {
		return nil, nil, errors.New("give at least 2 prices")
	}
	low, high := slices.Min(prices), slices.Max(prices)
	rowAt := func(x int) int {
		if low == high {
			return chartHeight / 2
		}
		at := float64(x) / chartWidth * float64(len(prices)-1)
		i := min(int(at), len(prices)-2)
		price := prices[i] + (at-float64(i))*(prices[i+1]-prices[i])
		return chartMargin + int((high-price)/(high-low)*(chartHeight-2*chartMargin))
	}

	chart := image.NewRGBA(image.Rect(0, 0, chartWidth, chartHeight))
	draw.Draw(chart, chart.Bounds(), image.White, image.Point{}, draw.Src)
	for x := range chartWidth {
		from, to := rowAt(x), rowAt(x+1)
		draw.Draw(chart, image.Rect(x, from, x+1, chartHeight), areaColour, image.Point{}, draw.Src)
		draw.Draw(chart, image.Rect(x, from, x, to).Inset(-1), lineColour, image.Point{}, draw.Src)
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, chart); err != nil {
		return nil, nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{
		&mcp.TextContent{Text: fmt.Sprintf("%d prices from %g to %g", len(prices), low, high)},
		&mcp.ImageContent{Data: encoded.Bytes(), MIMEType: "image/png"},
	}}, nil, nil
}
