extern "C" __global__ void overrun(float* values, int count) { values[count + threadIdx.x] = 1.0f; }
