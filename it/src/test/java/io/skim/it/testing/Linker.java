package io.skim.it.testing;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Has the JVM resolve every class, method and field that a jar names, as it would when that code
 * first ran. None of the code runs, and only the classes that it names are loaded.
 */
public final class Linker {
  private final ClassLoader loader;
  private final Set<String> faults = new TreeSet<>();

  private Linker(ClassLoader loader) {
    this.loader = loader;
  }

  /** What in the jar would fail to link with only these libraries and the JDK. */
  public static Set<String> faults(Path jar, List<Path> libraries) throws IOException {
    List<URL> urls = new ArrayList<>(List.of(jar.toUri().toURL()));
    for (Path library : libraries) {
      urls.add(library.toUri().toURL());
    }
    try (URLClassLoader loader =
            new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        JarFile classes = new JarFile(jar.toFile())) {
      Linker linker = new Linker(loader);
      for (JarEntry entry : Collections.list(classes.entries())) {
        if (entry.getName().endsWith(".class")) {
          ClassNode code = new ClassNode();
          new ClassReader(classes.getInputStream(entry)).accept(code, ClassReader.SKIP_DEBUG);
          linker.link(code);
        }
      }
      return linker.faults;
    }
  }

  private void link(ClassNode code) {
    try {
      Class<?> type = load(code.name);
      findUnimplemented(type);
      Lookup caller = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
      for (MethodNode method : code.methods) {
        for (AbstractInsnNode instruction : method.instructions) {
          try {
            link(caller, instruction);
          } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException e) {
            if (!(e instanceof NoSuchMethodException && expectsNoSuchMethod(method, instruction))) {
              faults.add(code.name + "." + method.name + ": " + e);
            }
          }
        }
      }
    } catch (ReflectiveOperationException | LinkageError e) {
      faults.add(code.name + ": " + e);
    }
  }

  private void link(Lookup caller, AbstractInsnNode instruction)
      throws ReflectiveOperationException {
    int opcode = instruction.getOpcode();
    if (instruction instanceof MethodInsnNode call) {
      method(caller, call.owner, call.name, call.desc, opcode == Opcodes.INVOKESTATIC, call.itf);
    } else if (instruction instanceof FieldInsnNode field) {
      Class<?> type = signature("()" + field.desc).returnType();
      if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
        caller.findStaticGetter(load(field.owner), field.name, type);
      } else {
        caller.findGetter(load(field.owner), field.name, type);
      }
    } else if (instruction instanceof TypeInsnNode type) {
      load(type.desc);
    } else if (instruction instanceof LdcInsnNode constant && constant.cst instanceof Type type) {
      load(type.getInternalName());
    } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
      signature(lambda.desc);
      for (Object argument : lambda.bsmArgs) {
        if (argument instanceof Handle to && to.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
          boolean isStatic = to.getTag() == Opcodes.H_INVOKESTATIC;
          method(caller, to.getOwner(), to.getName(), to.getDesc(), isStatic, to.isInterface());
        }
      }
    }
  }

  private void method(
      Lookup caller,
      String ownerName,
      String name,
      String descriptor,
      boolean isStatic,
      boolean ofInterface)
      throws ReflectiveOperationException {
    if (ownerName.startsWith("java/") || ownerName.startsWith("[")) {
      // javac checks calls of the JDK, some of which refuse to be looked up for another class.
      return;
    }
    Class<?> owner = load(ownerName);
    if (owner.isInterface() != ofInterface) {
      throw new IncompatibleClassChangeError(owner + " was of the other kind when compiled");
    }
    MethodType type = signature(descriptor);
    if (name.equals("<init>")) {
      // Not through the caller, whose lookup refuses the protected constructor of a superclass.
      owner.getDeclaredConstructor(type.parameterArray());
    } else if (isStatic) {
      caller.findStatic(owner, name, type);
    } else {
      caller.findVirtual(owner, name, type);
    }
  }

  /** Finds what would throw AbstractMethodError, as another release's interface asks for more. */
  private void findUnimplemented(Class<?> type) {
    if (!Modifier.isAbstract(type.getModifiers())) {
      for (Method method : type.getMethods()) {
        if (Modifier.isAbstract(method.getModifiers())) {
          faults.add(type.getName() + " does not implement " + method);
        }
      }
    }
  }

  /** Whether the call is in a try block that catches NoSuchMethodError. */
  private static boolean expectsNoSuchMethod(MethodNode method, AbstractInsnNode call) {
    InsnList code = method.instructions;
    return method.tryCatchBlocks.stream()
        .anyMatch(
            block ->
                "java/lang/NoSuchMethodError".equals(block.type)
                    && code.indexOf(block.start) < code.indexOf(call)
                    && code.indexOf(call) < code.indexOf(block.end));
  }

  private MethodType signature(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, loader);
  }

  private Class<?> load(String internalName) throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, loader);
  }
}
