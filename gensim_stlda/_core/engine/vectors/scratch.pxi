# Working memory.

@cython.final
cdef class Scratch:
    """Memory that starts on a cache line, and grows on demand without keeping its contents."""

    cdef char* block
    cdef size_t size

    def __dealloc__(self):
        free(self.block)

    cdef void* reserve(self, size_t size) except NULL:
        cdef char* block
        if size > self.size or self.block == NULL or self.size > max(4 * size, <size_t>1 << 24):
            block = <char*>calloc(size + size // 4 + 64, 1)
            if block == NULL:
                raise MemoryError()
            free(self.block)
            self.block, self.size = block, size + size // 4
        return <void*>((<size_t>self.block + 63) & ~<size_t>63)


@cython.final
cdef class Rows:
    """Owns rows of a fixed size, each on cache lines of its own."""

    cdef list blocks

    def __cinit__(self):
        self.blocks = []

    cdef lanes* zeros(self, int width) except NULL:
        self.blocks.append(Scratch())
        return <lanes*>(<Scratch>self.blocks[len(self.blocks) - 1]).reserve(width * sizeof(lanes))


cdef float* first_float(matrix) except? NULL:
    cdef Py_buffer buffer
    PyObject_GetBuffer(matrix, &buffer, PyBUF_WRITABLE)
    PyBuffer_Release(&buffer)
    return <float*>buffer.buf
