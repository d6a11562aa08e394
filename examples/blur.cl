// A three-tap blur that stages its row in local memory.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void blur(__global const float *in, __global float *out, int width) {
    __local float row[258];
    int lane = get_local_id(0);
    int x = min((int)get_global_id(0), width - 1);
    in += get_group_id(1) * width;

    row[lane + 1] = in[x];
    if (lane == 0)
        row[0] = in[max(x - 1, 0)];
    if (lane == 255)
        row[257] = in[min(x + 1, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    out[get_group_id(1) * width + x] = 0.5f * row[lane + 1] + 0.25f * (row[lane] + row[lane + 2]);
}
