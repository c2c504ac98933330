// The inner names of the basic API that the source of Matmul counts on.
#pragma once
