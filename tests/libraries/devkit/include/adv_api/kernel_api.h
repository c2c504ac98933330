#include "math/squared.h"
#include "math/cubed.h"
#include "math/namesakes.h"
#include "math/hasty.h"
