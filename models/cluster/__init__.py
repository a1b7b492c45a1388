"""Recognisers as Ray Serve deployments. They keep no state, so any replica can take any pass."""
