namespace AscendC {
enum class TPosition { CLASHES_WITH_OURS };
struct PadParams {
    int width = 9;
};
} // namespace AscendC
