// The inner names of the basic API that the source of the Tensor API counts on.
#pragma once
