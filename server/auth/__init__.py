"""Who may connect: tokens, one-time tickets and the checks on each request."""
