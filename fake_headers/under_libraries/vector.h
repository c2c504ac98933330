// The inner names of the basic API that the high-level vector calls count on.
#pragma once
