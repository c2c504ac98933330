"""The language server: lint's findings for the text in the editor."""
