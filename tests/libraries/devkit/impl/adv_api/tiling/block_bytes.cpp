namespace AscendC {
uint32_t BlockBytes() { return 32; }
}
