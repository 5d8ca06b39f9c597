package gokernels

import "github.com/weft/weft/lane"

// Options prices calls by Black and Scholes: exp, log, sqrt and division.
//
//weft:kernel size=64
func Options(t lane.Thread, rate, vol float32, spot, strike, years, price []float32) {
	i := t.Global.X
	s, k, term := spot[i], strike[i], years[i]
	spread := float32(vol * lane.Sqrt(term))
	drift := rate + float32(0.5*vol*vol)
	d1 := (lane.Log(s/k) + float32(drift*term)) / spread
	price[i] = float32(s*normalCDF(d1)) - float32(k*lane.Exp(-rate*term)*normalCDF(d1-spread))
}

func normalCDF(x float32) float32 {
	k := 1 / (1 + float32(0.2316419*lane.Abs(x)))
	poly := float32(k * 1.330274429)
	for _, c := range [...]float32{-1.821255978, 1.781477937, -0.356563782, 0.31938153} {
		poly = float32(k * (c + poly))
	}
	tail := float32(0.39894228 * lane.Exp(-0.5*x*x) * poly)
	if x > 0 {
		return 1 - tail
	}
	return tail
}
