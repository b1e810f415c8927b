/* gr-service.h includes this for a macro that the secure world does not use. */
