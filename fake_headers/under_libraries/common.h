// The inner names of the basic API that all the libraries of a checkout count on.
#pragma once
