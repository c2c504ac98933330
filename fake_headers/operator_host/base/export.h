// Nothing is exported from a program.
#pragma once
#define OPBASE_API
