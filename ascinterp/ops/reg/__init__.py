"""The register API."""
