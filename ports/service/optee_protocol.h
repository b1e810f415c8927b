/*
 * How the normal world reaches libgr in OP-TEE: the requests of gr-service.h, as the one command of
 * a pseudo-TA. The first parameter is the struct gr_request, and the second its data. Both are
 * memory references, in and out. A session holds one container.
 */
#ifndef PORTS_SERVICE_OPTEE_PROTOCOL_H
#define PORTS_SERVICE_OPTEE_PROTOCOL_H

/* 0c6f7b1e-5d42-4a8b-9e37-21f4a6c3d805 */
#define GR_OPTEE_UUID                                                                              \
	{                                                                                          \
		0x0c6f7b1e, 0x5d42, 0x4a8b,                                                        \
		{                                                                                  \
			0x9e, 0x37, 0x21, 0xf4, 0xa6, 0xc3, 0xd8, 0x05                             \
		}                                                                                  \
	}

#define GR_OPTEE_REQUEST 0

#endif
