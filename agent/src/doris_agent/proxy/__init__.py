"""The proxy's tools. Nothing outside this package knows their wire format."""
