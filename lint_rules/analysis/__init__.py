"""An abstract interpreter over the IR. It runs a kernel on unknown inputs, and shows each SDK call to observers."""
