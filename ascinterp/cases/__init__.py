"""Case files: what to launch, with which arguments, against which golden."""
