#error "nothing needs this source"
