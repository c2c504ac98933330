#ifndef KERNEL_TENSOR_H
#define KERNEL_TENSOR_H
#error our own headers stand in for this one
#endif
