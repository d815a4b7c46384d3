"""Choosing clusters of samples: consensus over resamples, against Gaussian data of the same covariance."""
