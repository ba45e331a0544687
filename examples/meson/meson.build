# Takes an installed bundle if there is one, and otherwise the subproject.
#
#     fwgen --scheme bike-l1 -o subprojects/fw_bike_l1
#     meson setup build && meson compile -C build
project('key-exchange', 'c', default_options: ['buildtype=release'])

bike = dependency('fw_bike_l1')
executable('key-exchange', '../key-exchange/key_exchange.c', dependencies: bike)
