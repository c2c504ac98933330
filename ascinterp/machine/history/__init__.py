"""Who touched which bytes, and when: on chip, in GM and in the scalar data cache."""
