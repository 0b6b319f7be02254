#:property PublishAot=false
#:property UseAppHost=false
// Prints the runtime's version, then each public namespace with the shared framework that has it.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;

Console.WriteLine(RuntimeInformation.FrameworkDescription);
string shared = Path.GetFullPath(Path.Combine(RuntimeEnvironment.GetRuntimeDirectory(), "..", ".."));
foreach (string framework in Directory.GetDirectories(shared))
{
    foreach (string library in Directory.GetFiles(framework, "*.dll", SearchOption.AllDirectories))
    {
        using var image = new PEReader(File.OpenRead(library));
        if (!image.HasMetadata) continue;
        MetadataReader metadata = image.GetMetadataReader();
        foreach (TypeDefinition type in metadata.TypeDefinitions.Select(metadata.GetTypeDefinition))
        {
            if ((type.Attributes & TypeAttributes.VisibilityMask) == TypeAttributes.Public && !type.Namespace.IsNil)
            {
                Console.WriteLine($"{metadata.GetString(type.Namespace)} {Path.GetFileName(framework)}");
            }
        }
    }
}
