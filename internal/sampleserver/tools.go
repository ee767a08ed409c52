//go:build !js

package sampleserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type trade struct {
	Account     float64 `json:"account" jsonschema:"The account's value"`
	RiskPercent float64 `json:"riskPercent" jsonschema:"The share of the account to risk, in percent"`
	Entry       float64 `json:"entry" jsonschema:"The entry price"`
	Stop        float64 `json:"stop" jsonschema:"The stop-loss price"`
}

type position struct {
	Side  string  `json:"side"`
	Units float64 `json:"units"`
	Cost  float64 `json:"cost"`
	Risk  float64 `json:"risk"`
}

func positionSize(_ context.Context, _ *mcp.CallToolRequest, in trade) (*mcp.CallToolResult, position, error) {
	if min(in.Account, in.RiskPercent, in.Entry, in.Stop) <= 0 {
		return nil, position{}, errors.New("account, riskPercent, entry and stop must be above zero")
	}
	if in.Entry == in.Stop {
		return nil, position{}, errors.New("the stop must differ from the entry price")
	}
	side := "long"
	if in.Stop > in.Entry {
		side = "short"
	}
	distance := math.Abs(in.Entry - in.Stop)
	// Rounding first keeps binary fractions (1.1 - 1.0 > 0.1) from costing a whole unit.
	units := math.Floor(round(in.Account * in.RiskPercent / 100 / distance))
	return nil, position{Side: side, Units: units, Cost: round(units * in.Entry), Risk: round(units * distance)}, nil
}

type series struct {
	Prices []float64 `json:"prices" jsonschema:"Closing prices, oldest first"`
	Period int       `json:"period,omitempty" jsonschema:"How many prices each average covers; 14 if omitted"`
}

type readings struct {
	SMA float64 `json:"sma"`
	EMA float64 `json:"ema"`
	RSI float64 `json:"rsi"`
}

func indicators(_ context.Context, _ *mcp.CallToolRequest, in series) (*mcp.CallToolResult, readings, error) {
	prices, period := in.Prices, cmp.Or(in.Period, 14)
	if period < 1 || len(prices) <= period {
		return nil, readings{}, fmt.Errorf("the period (%d) must be positive and below the number of prices (%d)",
			period, len(prices))
	}
	var gains, losses []float64
	for i, price := range prices[1:] {
		gains = append(gains, max(price-prices[i], 0))
		losses = append(losses, max(prices[i]-price, 0))
	}
	rsi := 50.0
	gain, loss := smooth(gains, period, 1/float64(period)), smooth(losses, period, 1/float64(period))
	if gain+loss > 0 {
		rsi = 100 * gain / (gain + loss)
	}
	return nil, readings{
		SMA: round(mean(prices[len(prices)-period:])),
		EMA: round(smooth(prices, period, 2/float64(period+1))),
		RSI: round(rsi),
	}, nil
}

type history struct {
	Prices []float64 `json:"prices" jsonschema:"Closing prices, oldest first"`
}

type strategy struct {
	Period        int     `json:"period"`
	ReturnPercent float64 `json:"returnPercent"`
}

const (
	longestPeriod = 20
	// The sums take microseconds; the pause gives a person time to watch the progress and to cancel.
	pausePerPeriod = 250 * time.Millisecond
)

func backtest(ctx context.Context, request *mcp.CallToolRequest, in history) (*mcp.CallToolResult, strategy, error) {
	if len(in.Prices) < 3 || slices.Min(in.Prices) <= 0 {
		return nil, strategy{}, errors.New("give at least 3 prices, all above zero")
	}
	best := strategy{ReturnPercent: math.Inf(-1)}
	last := min(longestPeriod, len(in.Prices)-1)
	for period := 2; period <= last; period++ {
		select {
		case <-ctx.Done():
			return nil, strategy{}, ctx.Err()
		case <-time.After(pausePerPeriod):
		}
		if gain := trendReturn(in.Prices, period); gain > best.ReturnPercent {
			best = strategy{Period: period, ReturnPercent: gain}
		}
		if token := request.Params.GetProgressToken(); token != nil {
			// A caller that has gone away is noticed through ctx.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token,
				Progress:      float64(period - 1),
				Total:         float64(last - 1),
				Message:       fmt.Sprintf("Tried period %d", period),
			})
		}
	}
	return nil, best, nil
}

// trendReturn is the percentage gained by holding for one step after each close above the moving average.
func trendReturn(prices []float64, period int) float64 {
	growth := 1.0
	for next := period; next < len(prices); next++ {
		if prices[next-1] > mean(prices[next-period:next]) {
			growth *= prices[next] / prices[next-1]
		}
	}
	return round(100 * (growth - 1))
}

// smooth starts at the mean of the first period values and moves by weight towards each later one.
func smooth(values []float64, period int, weight float64) float64 {
	average := mean(values[:period])
	for _, value := range values[period:] {
		average += weight * (value - average)
	}
	return average
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

func round(value float64) float64 {
	return math.Round(value*1e6) / 1e6
}
