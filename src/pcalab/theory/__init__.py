"""Closed forms. Throughout, m = n − 1 is the divisor of the sample covariance and γ = p/m."""
