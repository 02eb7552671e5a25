// GPU zones through Tracy's macros for Direct3D, for ../direct3d_test.c.
#include "direct3d.h"
#include "tracy/programs/gpu_zones.h"

#include <tracy/TracyD3D11.hpp>
#include <tracy/TracyD3D12.hpp>

static const tracy::SourceLocationData location = {"located", "f", "f.cpp", 1, 0};

PROGRAM(tracy_11) {
    ID3D11Device *device;
    ID3D11DeviceContext *immediate;
    open_direct3d_11(&device, &immediate);
    TracyD3D11Ctx context = TracyD3D11Context(device, immediate);
    TracyD3D11ContextName(context, "named", 5);
    ZONES(TracyD3D11, CONTEXT);
    TracyD3D11NewFrame(context);
    TracyD3D11Collect(context);
    { tracy::D3D11ZoneScope zone(context, &location, true); }
    TracyD3D11Destroy(context);
    close_direct3d_11();
}

PROGRAM(tracy_12) {
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    open_direct3d_12(&device, &queue);
    TracyD3D12Ctx context = TracyD3D12Context(device, queue);
    TracyD3D12ContextName(context, "named", 5);
    { TracyD3D12Zone(context, new_list(), "never executed"); }
    ID3D12GraphicsCommandList *commands = new_list();
    ZONES(TracyD3D12, COMMANDS);
    { tracy::D3D12ZoneScope zone(context, commands, &location, true); }
    TracyD3D12NewFrame(context);
    TracyD3D12Collect(context);
    OK(commands->Close());
    execute_and_wait(commands);
    TracyD3D12Destroy(context);
}
