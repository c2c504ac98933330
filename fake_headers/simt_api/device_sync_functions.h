// All of this is declared in ascendc/simt/, for every source.
#pragma once
