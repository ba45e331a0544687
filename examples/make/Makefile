# Lets the bundle's own Makefile build the library, in this folder.
BUNDLE ?= ../../generated/bike-l1
CFLAGS ?= -O2

key-exchange: ../key-exchange/key_exchange.c build/libfw_bike_l1.a
	$(CC) $(CFLAGS) -I$(BUNDLE)/include $^ -o $@

build/libfw_bike_l1.a: always
	$(MAKE) -C $(BUNDLE) BUILD=$(CURDIR)/build

.PHONY: always
