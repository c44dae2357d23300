# A boot sector that paints the screen green, and magenta once a key is pressed.
        .code16
        mov     $0x13, %ax              # 320 by 200, with a byte for each pixel.
        int     $0x10
        mov     $0xa000, %ax
        mov     %ax, %es
        cld
        mov     $2, %al                 # Green.
paint:  xor     %di, %di
        mov     $320 * 200, %cx
        rep stosb
        xor     %ah, %ah                # Waits for a key.
        int     $0x16
        mov     $5, %al                 # Magenta.
        jmp     paint

        .org    510
        .word   0xaa55
