"""A court's day: its cause list, the names in it, and how far the calling of its cases has got."""
