package main

import code "github.com/lux/lux/build/_precompiled"

func init() { precompiled = code.CameraCode }
