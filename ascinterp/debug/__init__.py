"""The debugger, with a front for terminals and one for editors."""
