// The kernels live in the memory of the tfjs wasm backend, so they have no static data and borrow its allocator.

/** Aligned to a cache line. */
export declare function allocate(bytes: usize): usize;
export declare function release(address: usize): void;
