/*
 * An engine compiles its table of kernels twice, as NAME_portable and on x86-64 as NAME_avx2. See
 * vector.h.
 */
#ifndef MODEL_ENGINE_VECTOR_CHOICE_H
#define MODEL_ENGINE_VECTOR_CHOICE_H

#ifdef __x86_64__
#define VECTOR_CHOOSE(name, portable)                                                              \
	(!(portable) && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")            \
		 ? &name##_avx2                                                                    \
		 : &name##_portable)
#else
#define VECTOR_CHOOSE(name, portable) ((void)(portable), &name##_portable)
#endif

#endif
