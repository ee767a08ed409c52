//go:build !js

package sampleserver

import (
	"bytes"
	"image/color"
	"image/png"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestPositionSize(t *testing.T) {
	for in, want := range map[trade]position{
		{Account: 10000, RiskPercent: 1, Entry: 50, Stop: 47}: {Side: "long", Units: 33, Cost: 1650, Risk: 99},
		{Account: 10000, RiskPercent: 1, Entry: 1, Stop: 1.1}: {Side: "short", Units: 1000, Cost: 1000, Risk: 100},
	} {
		if _, got, err := positionSize(t.Context(), nil, in); err != nil || got != want {
			t.Errorf("%+v: got %+v, %v; want %+v", in, got, err, want)
		}
	}
	if _, _, err := positionSize(t.Context(), nil, trade{Account: 1, RiskPercent: 1, Entry: 5, Stop: 5}); err == nil {
		t.Error("a stop at the entry price was accepted")
	}
}

func TestIndicators(t *testing.T) {
	// EMA: 11, 11, 13. Average gain: 1, 2; average loss: 0.5, 0.25.
	want := readings{SMA: 12.5, EMA: 13, RSI: 88.888889}
	if _, got, err := indicators(t.Context(), nil, series{Prices: []float64{10, 12, 11, 14}, Period: 2}); got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, _, err := indicators(t.Context(), nil, series{Prices: []float64{10, 12}}); err == nil {
		t.Error("two prices were accepted for a period of 14")
	}
}

func TestTrendReturn(t *testing.T) {
	// Held from 20 to 30 and from 30 to 24, then out.
	if got := trendReturn([]float64{10, 20, 30, 24, 48}, 2); got != 20 {
		t.Errorf("got %v%%, want 20%%", got)
	}
}

func TestPriceChartRisesWithThePrice(t *testing.T) {
	result, _, err := priceChart(t.Context(), nil, history{Prices: []float64{1, 2}})
	if err != nil {
		t.Fatal(err)
	}
	chart, err := png.Decode(bytes.NewReader(result.Content[1].(*mcp.ImageContent).Data))
	if err != nil {
		t.Fatal(err)
	}
	for x, y := range map[int]int{0: chartHeight - chartMargin, chartWidth - 1: chartMargin} {
		if got := color.RGBAModel.Convert(chart.At(x, y)); got != lineColour.C {
			t.Errorf("the line misses (%d, %d), which is %v", x, y, got)
		}
	}
}
