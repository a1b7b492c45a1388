"""The widgets, which only draw."""
