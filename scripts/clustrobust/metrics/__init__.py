"""Robustness, and the other scores that are computed from a sweep's memberships."""
