package main

func harnessSuite(*bench) {}
