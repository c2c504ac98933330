#pragma once

namespace AscendC {
enum class TopKMode { FIRST, SECOND };
}
