/* Devices of Direct3D, which Wine runs on Mesa. */
#ifndef LAPSE_TESTS_PLATFORMS_DIRECT3D_H
#define LAPSE_TESTS_PLATFORMS_DIRECT3D_H

#include <d3d11.h>
#include <d3d12.h>

#include "gpu/devices.h"

#define OK(call) REQUIRE(SUCCEEDED(call))

LAPSE_C_LINKAGE void open_direct3d_11(ID3D11Device **device, ID3D11DeviceContext **context);
LAPSE_C_LINKAGE void close_direct3d_11(void);
LAPSE_C_LINKAGE void open_direct3d_12(ID3D12Device **device, ID3D12CommandQueue **queue);
LAPSE_C_LINKAGE ID3D12GraphicsCommandList *new_list(void);
LAPSE_C_LINKAGE void execute_and_wait(ID3D12GraphicsCommandList *list);

#endif
