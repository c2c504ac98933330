#error no program needs this source, so it must not be compiled
