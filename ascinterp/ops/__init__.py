"""What each SDK call does to the machine."""
